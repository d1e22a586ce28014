<%@ taglib prefix="c" uri="http://java.sun.com/jsp/jstl/core" %>
<c:forEach items="${items}" var="item">[<c:out value="${item}"/>]</c:forEach>
